cpdef operand(value)
