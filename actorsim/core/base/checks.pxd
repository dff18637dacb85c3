cpdef finite(value, what)
cpdef not_negative(value, what)
