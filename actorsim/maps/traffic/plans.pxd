cimport cython
from actorsim.maps.timetables cimport Timetable
from actorsim.maps.traffic.roads cimport Roads

@cython.locals(timetable=Timetable)
cpdef Timetable timetable_of(Roads roads, plan, double now)
