package wording

// BotTask stands for the task in a crash of the game's bot.
const BotTask = "its bot"
