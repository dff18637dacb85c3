from actorsim_clock.engine.timeline cimport Entry

cdef class FutureProtocol(Entry):
    cdef public object _asyncio_future_blocking, _log_destroy_pending
    cdef be_future(self)

cpdef bint accept_future(yielded) except -1
