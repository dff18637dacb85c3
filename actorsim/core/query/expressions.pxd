from actorsim.core.query cimport bounds
from actorsim_clock cimport kernel

cpdef operand(value)
