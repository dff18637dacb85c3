from actorsim.core cimport checks
