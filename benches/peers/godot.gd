# The four workloads as a Godot 3 programmer would write them.
# usage: godot3-server --fixed-fps 60 -s godot.gd WORKLOAD COUNT TICKS    (prints microseconds per tick)
extends SceneTree

class Waypoints extends PathFollow2D:
	func _process(delta):
		offset += 100 * delta

class Scripts extends Node2D:
	signal arrived
	var to
	func _ready():
		while true:
			to = position + Vector2(rand_range(-100, 100), rand_range(-100, 100))
			yield(self, "arrived")
			to = null
			yield(get_tree().create_timer(0.5), "timeout")
	func _process(delta):
		if to != null:
			position = position.move_toward(to, 100 * delta)
			if position == to:
				emit_signal("arrived")

class Updates extends Node2D:
	var velocity = Vector2(randf(), randf()) * 100
	func _process(delta):
		position = (position + velocity * delta).posmod(1000)

var ticks
var tick = 0
var start

func point():
	return Vector2(randf(), randf()) * 1000

func _initialize():
	var args = Array(OS.get_cmdline_args())
	ticks = int(args.pop_back())
	var count = int(args.pop_back())
	var workload = args.pop_back()
	var tween = Tween.new()
	root.add_child(tween)
	for _i in count:
		var node
		match workload:
			"waypoints":
				node = Path2D.new()
				node.curve.bake_interval = 50
				for _j in 8:
					node.curve.add_point(point())
				node.add_child(Waypoints.new())
			"tweens":
				node = Node2D.new()
				tween.interpolate_property(node, "position", point(), point(), rand_range(11, 31), randi() % 11, randi() % 3)
			"scripts":
				node = Scripts.new()
			"updates":
				node = Updates.new()
		root.add_child(node)
	tween.call_deferred("start")

func _idle(_delta):
	tick += 1
	if tick == 2:
		start = OS.get_ticks_usec()
	if tick == ticks + 2:
		print("%.1f" % (float(OS.get_ticks_usec() - start) / ticks))
		quit()
