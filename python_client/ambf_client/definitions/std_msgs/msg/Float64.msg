float64 data
