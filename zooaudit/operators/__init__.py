"""What all subjects share about operators: their kinds, workloads, and the tables of real runtimes."""
