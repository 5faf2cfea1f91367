float32 data
