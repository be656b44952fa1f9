if [1, -1] > 0 { print("yes") }
