from actorsim.core.base cimport checks
