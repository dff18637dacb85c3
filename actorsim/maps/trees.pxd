cimport cython

@cython.locals(children="const Py_ssize_t[::1]", sizes=list, within=Py_ssize_t, size=Py_ssize_t)
cpdef costs_by_steps(matrix, source, of_steps)
