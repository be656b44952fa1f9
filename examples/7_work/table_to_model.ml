# From a messy table to a model that is checked, saved and used.
#
# customers.csv is as a spreadsheet leaves it: a title line, semicolons, decimal commas, stray
# capitals, empty rows and missing cells. Declaring the domain says what the columns should hold.
# Filling gaps and scaling are learned from data too, so they belong in the pipeline, where each
# fold fits its own. The test rows are used once, at the end.

domain Customer = {plan: {"basic", "plus", "family"}, months: real, fee: real, complaints: real}
labels Left = {"no", "yes"}

let S = read(here("customers.csv"), label = "left", domain = Customer, labels = Left)
let (train, test) = split(S, 0.7)
print(format("Of {} customers, {} have a missing cell.", len(S), len(S) - len(complete(S))))

fn learner(l2) = pipeline(impute, standardize, erm(Linear, cross_entropy, l2 = l2))
let parts = folds(train, 5)
let penalties = [0.001, 0.01, 0.1, 1]
fn held_out_risk(l2) = mean(cross_validate(learner(l2), cross_entropy, train, folds = parts))
let l2 = penalties[argmin(map(held_out_risk, penalties))]
let h = learner(l2)(train)

print(format("Cross-validation chooses l2 = {}. The weights, in log-odds of leaving:", l2))
print(table(coefficients(h), digits = 2))
let guarantee = validate(h, zero_one, test)
print(format("Mistakes: {:.0%} on the test rows, so with 95% confidence at most {:.0%} in truth.",
  guarantee.empirical, guarantee.bound))

# The file holds the whole pipeline. In a shell, `hypo predict MODEL new_customers.csv` uses it too.
let model = in_temporary_folder(fn(folder) {
  save(h, folder + "/leaving.model")
  load(folder + "/leaving.model")
})
let new = read(here("new_customers.csv"), domain = Customer, keep = ["customer"],
  unknown = "missing")
let chances = [probabilities(model, x)[2] for x in new]
print(table([
  {customer: id, "chance of leaving": p} for (id, p) in zip(column(new, "customer"), chances)
], digits = 2))

# The table was made with the log-odds 0.6 - 0.1 months + 0.8 complaints, +1 if basic, -1 if family.
assert(len(S) == 300 and guarantee.empirical < 0.3)
assert(chances[1] > 0.9 and chances[2] < 0.1)
assert(same(predict(model, test), predict(h, test)))
