# Compiled as it is, with no C types.
