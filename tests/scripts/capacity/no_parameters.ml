# A class without parameters has one member, so it labels any points in one way and shatters none.
hypothesis Sign : real -> {0, 1} { fn predict(x) = x > 0 }
print(growth(Sign, [-1, 1, 2]), vc_dim(Sign))
# A domain without features has one point, which a constant labels in either way.
print(vc_dim(Linear(real^0, {0, 1})))
