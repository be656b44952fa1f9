if x = 1 { }
