from actorsim.core.space cimport geometry
