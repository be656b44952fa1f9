# A class without parameters has one member, so it labels any points in one way and shatters none.
hypothesis Sign : real -> {0, 1} { fn predict(x) = x > 0 }
print(growth(Sign, [-1, 1, 2]), vc_dim(Sign))
