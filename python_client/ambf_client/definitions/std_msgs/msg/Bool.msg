bool data
