# The trace page, embedded in the program.
