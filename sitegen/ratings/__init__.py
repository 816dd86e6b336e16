"""Rating models that write ordinary prediction files. Nothing else depends on them."""
