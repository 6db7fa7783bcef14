return { lives = 5 }
