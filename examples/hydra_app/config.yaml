rate: 0.01
degree: 3
loss: squared
steps: 200
