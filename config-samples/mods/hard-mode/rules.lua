return { lives = 1 }
