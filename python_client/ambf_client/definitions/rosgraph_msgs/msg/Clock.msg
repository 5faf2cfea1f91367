time clock
