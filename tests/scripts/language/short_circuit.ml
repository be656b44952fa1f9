fn loud(v) { print("ran"); v }
print(false and loud(true), true or loud(true))
print(true and loud(false))
print(1 < 0 < loud(1))
print(0 < loud(1) < 2)
