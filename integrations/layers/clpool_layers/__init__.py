"""clpool-layers: a model's pooling and reduction layers as a clpool workload."""
