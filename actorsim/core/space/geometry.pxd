cpdef tuple as_point(value, what)
cpdef locate(place, what)
