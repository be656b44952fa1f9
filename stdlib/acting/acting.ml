# Markov decision processes, and the best policies for those whose rules are known. A policy is any
# function from states to actions.

## A Markov decision process on finite sets. step(s, a) is a distribution of pairs (next, reward).
## `start` is a state or a distribution of states, and by default any state that is not terminal. A
## terminal state has the value 0. A discount of 1 needs terminal states.
##     distribution Walk(s, a) { moves ~ bernoulli(0.8); (clamp(s + moves * a, 1, 4), -1) }
##     value_iteration(mdp(1..4, {-1, 1}, Walk, discount = 0.9, terminal = [4]))(1)
fn mdp(states, actions, step, discount, start = nil, terminal = []) {
  let (states, actions) = (_finite_set("states", states), _finite_set("actions", actions))
  if not (0 <= discount <= 1) or (discount == 1 and len(terminal) == 0) {
    error(format("mdp: discount must be from 0 to below 1, or 1 with terminal states; not {}",
      discount))
  }
  var ends = [false for s in states]
  for s in terminal { ends[index(states, s)] = true }
  if all(ends) { error("mdp: every state is terminal") }
  let first = if start == nil { categorical(1 - ends, states) }
    else if kind(start) == "distribution" { start }
    else { categorical([1], [states[index(states, start)]]) }
  {states: states, actions: actions, step: step, discount: discount, start: first, ends: ends,
    moves: _possible_moves(states, actions, step, ends)}
}

fn _finite_set(name, X) {
  let members = if kind(X) == "list" { set(X) } else { X }
  if not (0 < size(members) < inf) {
    error(format("mdp: {} must be a finite set with members, not {}", name, X))
  }
  if kind(members) == "record" { domain Members = members; Members } else { members }
}

# The expected reward of each choice of state and action, and each move that is possible from one.
fn _possible_moves(states, actions, step, ends) {
  var moves = {choice: [], to: [], chance: []}
  var rewards = zeros([size(states), size(actions)])
  for i in 1..size(states) {
    for j in if ends[i] { [] } else { 1..size(actions) } {
      let (reached, reward) = _action_effects(states, states[i], actions[j], step(states[i], actions[j]))
      rewards[i, j] = reward
      for (to, chance) in reached {
        moves.choice = push(moves.choice, (i - 1) * size(actions) + j)
        moves.to = push(moves.to, to)
        moves.chance = push(moves.chance, chance)
      }
    }
  }
  with(moves, rewards = rewards)
}

# The pairs (position of the next state, chance) that D gives, and its expected reward.
fn _action_effects(states, s, a, D) {
  fn checked(z) {
    if not _is_pair(z) { error("mdp: an outcome of step must be a pair (next, reward)") }
    if not z[1] in states {
      error(format("mdp: from {} the action {} leads to {}, which is no state", s, a, z[1]))
    }
    (index(states, z[1]), z[2])
  }
  if kind(D) != "distribution" { return ([(checked(D)[1], 1)], D[2]) }
  let rows = _replay(fn() = checked(_draw(D)))
  if rows != nil {
    let reward = sum([chance * z[2] for (z, chance) in rows])
    return ([(z[1], chance) for (z, chance) in rows], reward)
  }
  let all_states = vector(1..size(states))
  let means = expectation(D, fn(z) = push(all_states == index(states, z[1]), z[2]))
  ([(i, means[i]) for i in all_states if means[i] > 0], means[len(means)])
}

# For each state and action, the expectation of V at the next state.
fn _expected_next(M, V) {
  let (moves, n, k) = (M.moves, size(M.states), size(M.actions))
  reshape(_add_up(moves.chance * V[moves.to], moves.choice, n * k), [n, k])
}

# The worth of each action in each state, if the states that follow are worth V.
fn _backup(M, V) = M.moves.rewards + M.discount * _expected_next(M, V)

## The policies that take, in each state, the first action of greatest worth in the table q.
##     member(Greedy(1..2, {"stay", "go"}), q = [[0, 1], [1, 0]])(1)
hypothesis Greedy(states, actions) : states -> actions {
  param q in real^(size(states), size(actions))
  fn score(s) = q[index(states, s)]
}

## The optimal policy, by Bellman's update from values of 0. It stops once the policy is sure to be
## within `tolerance` of the best in every state; with a discount of 1 nothing is sure, and it stops
## when the values change less than that. It yields after each sweep. h.fit has `values`.
##     fn step(s, a) = if a == "go" { (3 - s, 0) } else { (s, s) }
##     value_iteration(mdp(1..2, {"stay", "go"}, step, discount = 0.9)).fit
algorithm value_iteration(M, tolerance = 1e-9, iterations = 1_000_000) {
  let H = Greedy(M.states, M.actions)
  let enough = if M.discount == 1 { tolerance }
    else { tolerance * (1 - M.discount) / (2 * M.discount) }
  var V = zeros(size(M.states))
  for sweep in 1..iterations {
    let Q = _backup(M, V)
    let change = max(abs(max(Q, axis = 2) - V))
    V = max(Q, axis = 2)
    if change < enough or change <= 1e-15 * max(abs(V)) {
      return with(H[flatten(_backup(M, V))], fit = {values: V, iterations: sweep})
    }
    yield H[flatten(Q)]
    progress("value iteration", sweep)
  }
  error(format("value_iteration: the values still change after {} sweeps", iterations))
}

## The optimal policy, by turns of working out a policy's values and acting greedily on them. It
## yields after each turn. h.fit has `values`.
##     fn step(s, a) = if a == "go" { (3 - s, 0) } else { (s, s) }
##     policy_iteration(mdp(1..2, {"stay", "go"}, step, discount = 0.9)).fit
algorithm policy_iteration(M) {
  let H = Greedy(M.states, M.actions)
  let rows = size(M.actions) * vector(0..size(M.states) - 1)
  var chosen = if M.discount < 1 { ones(size(M.states)) } else { _towards_the_end(M) }
  for turn in 1..inf {
    let V = _policy_values(M, chosen)
    let Q = _backup(M, V)
    # An action keeps its place against one that only rounding makes better.
    let better = max(Q, axis = 2) > flatten(Q)[rows + chosen] + 1e-12 * max(abs(V))
    chosen = where(better, argmax(Q, axis = 2), chosen)
    let policy = H[flatten(Q)]
    if not any(better) { return with(policy, fit = {values: V, iterations: turn}) }
    yield policy
  }
}

# For each state, an action that may bring it nearer to a terminal one.
fn _towards_the_end(M) {
  var (safe, chosen) = (M.ends, ones(size(M.states)))
  while not all(safe) {
    let leads = _expected_next(M, safe + 0)
    let fresh = max(leads, axis = 2) > 0 and not safe
    if not any(fresh) {
      error("from some states no terminal one can be reached, so the discount must be below 1")
    }
    chosen = where(fresh, argmax(leads, axis = 2), chosen)
    safe = safe or fresh
  }
  chosen
}

# The value of each state under the policy that takes the actions at these positions.
fn _policy_values(M, chosen) {
  let (moves, n, k) = (M.moves, size(M.states), size(M.actions))
  let from = ceil(moves.choice / k)
  let taken = moves.choice == (from - 1) * k + chosen[from]
  let (from, to, weight) = (from[taken], moves.to[taken], M.discount * moves.chance[taken])
  let rewards = flatten(moves.rewards)[k * vector(0..n - 1) + chosen]
  if n <= 1000 {
    let P = reshape(_add_up(weight, (from - 1) * n + to, n^2), [n, n])
    let solved = attempt(fn() = solve(eye(n) - P, rewards))
    if solved.ok { return solved.value }
  } else {
    var V = rewards
    for sweep in 1..1_000_000 {
      let next = rewards + _add_up(weight * V[to], from, n)
      if max(abs(next - V)) <= 1e-15 * max(abs(next)) { return next }
      V = next
    }
  }
  error("the policy may never reach a terminal state, so its value needs a discount below 1")
}

## The expected discounted reward of a policy from the state s, or without s from the start.
##     value(fn(s) = "stay", mdp(1..2, {"stay"}, fn(s, a) = (s, s), discount = 0.9), 2)
fn value(policy, M, s = nil) {
  fn chosen(i) = if M.ends[i] { 1 } else { index(M.actions, policy(M.states[i])) }
  let V = _policy_values(M, map(chosen, 1..size(M.states)))
  fn worth(state) = V[index(M.states, state)]
  if s == nil { expectation(M.start, worth) } else { worth(s) }
}
