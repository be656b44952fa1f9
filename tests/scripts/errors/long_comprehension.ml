# It is refused before it starts to fill memory.
print([i for i in 1..1e12])
