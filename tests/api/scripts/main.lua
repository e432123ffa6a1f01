-- The first scene. It notes when it starts, and waits.
spawn { name = "hero", pos = { 80, 300 }, started = game.time, started_in = game.tick, met = game.state.met }
wait(0.5)
spawn { name = "latecomer", came = game.time }
