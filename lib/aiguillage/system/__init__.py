"""Files, processes, threads and the network."""
