let rate = .5
