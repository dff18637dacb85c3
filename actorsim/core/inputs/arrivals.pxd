# No types are needed: compiling alone takes a third off each arrival.
