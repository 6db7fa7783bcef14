return { lives = 3 }
