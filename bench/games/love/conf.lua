function love.conf(game)
    game.window.width, game.window.height = 640, 480
    game.window.vsync = 0
    game.modules.audio, game.modules.sound, game.modules.joystick = false, false, false
end
