let learning_rate = 0.1
print("never runs")
print(learnign_rate)
