domain X = 1..5^3
