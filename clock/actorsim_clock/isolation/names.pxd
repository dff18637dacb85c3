cimport cython
from actorsim_clock.isolation cimport bindings

@cython.final
cdef class Names:
    cdef object copy, seed, draws
    cdef Names outer
    cdef list met, changes
    cdef Py_ssize_t followed, extent
    cdef bint is_following, any_attribute, assigns_attributes
    cdef set attributes, bound
    cdef dict classes, dicts
    @cython.locals(done=Py_ssize_t)
    cpdef follow(self)
    cdef bind_mentioned(self)
    cpdef restore(self)
    cdef visit(self, thing)
    cdef visit_function(self, function)
    @cython.locals(names=Names)
    cdef load(self, importer)
    cpdef list add_class(self, kind)
    cdef visit_instance_of(self, kind)
    cdef bind_members(self, members)
    cdef bind_items(self, dict values, label)
    cdef save(self, owner)
    cdef bind(self, holder, name, label, shown)
