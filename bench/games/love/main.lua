-- 50 bodies bounce in a box, under 7 labels that are made anew each frame. It quits after 600 frames.
local FRAMES, BODIES, LABELS = 600, 50, 7
local world, bodies, frame = nil, {}, 0

function love.load()
    world = love.physics.newWorld(0, 300, false)
    local walls = love.physics.newChainShape(true, 0, 0, 0, 480, 640, 480, 640, 0)
    love.physics.newFixture(love.physics.newBody(world, 0, 0, "static"), walls)
    for i = 1, BODIES do
        bodies[i] = love.physics.newBody(world, 40 + i % 10 * 55 + i / 10, 30 + i * 4, "dynamic")
        love.physics.newFixture(bodies[i], love.physics.newCircleShape(12)):setRestitution(0.9)
    end
end

function love.draw()
    for _, body in ipairs(bodies) do
        love.graphics.circle("fill", body:getX(), body:getY(), 12)
    end
    for i = 1, LABELS do
        local text = ("body %d: %.1f, %.1f"):format(i, bodies[i]:getPosition())
        love.graphics.draw(love.graphics.newText(love.graphics.getFont(), text), 10, 16 * i)
    end
end

-- The usual loop, less its sleep, which would hide the recorder's cost.
function love.run()
    love.load()
    return function()
        love.event.pump()
        world:update(1 / 60)
        love.graphics.clear()
        love.draw()
        love.graphics.present()
        frame = frame + 1
        return frame == FRAMES and 0 or nil
    end
end
