let yield = 3
