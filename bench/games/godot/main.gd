# Fires 2 bodies a frame, each with a label that is rewritten for the 50 frames that it lives. It quits after
# 600 frames.
extends Node2D

const FRAMES = 600
const LIFETIME = 50

var frame = 0
var shots = []

func fire(angle):
	var shape = CollisionShape2D.new()
	shape.shape = CircleShape2D.new()
	var label = Label.new()
	var body = RigidBody2D.new()
	body.position = Vector2(320, 240) + Vector2(60, 0).rotated(angle)
	body.linear_velocity = Vector2(200, 0).rotated(angle)
	body.add_child(shape)
	body.add_child(label)
	add_child(body)
	shots.append({"body": body, "label": label, "born": frame})

func _process(_delta):
	fire(frame * 0.4)
	fire(frame * 0.4 + PI)
	while frame - shots[0].born >= LIFETIME:
		shots.pop_front().body.queue_free()
	for shot in shots:
		shot.label.text = "%d hp" % (LIFETIME - frame + shot.born)
	frame += 1
	if frame == FRAMES:
		# Godot's exit waits for a thread that sleeps a second at a time, which would round the run's time up.
		print("played until %d" % OS.get_system_time_msecs())
		get_tree().quit()
