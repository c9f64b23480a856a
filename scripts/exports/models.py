"""Builds small scenes in Blender, exports each as glTF, and records where Blender puts its vertices.

Run by make.sh, as `blender --background --python models.py -- FOLDER`.
"""

import json
import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

import bpy
import numpy

# Blender 3.4's exporter uses a name that NumPy 1.24 dropped.
setattr(numpy, "bool", bool)  # noqa: B010

FOLDER = Path(sys.argv[sys.argv.index("--") + 1])
LAST_FRAME = 12
SAMPLED_FRAME = 7
Object: TypeAlias = bpy.types.Object


def material(color: Sequence[float], image: Path | None = None) -> bpy.types.Material:
    made = bpy.data.materials.new(image.name if image else "Paint")
    made.use_nodes = True
    # One-sided, so that a mesh which is turned inside out shows.
    made.use_backface_culling = True
    shader = made.node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = (*color, 1)
    if image:
        texture = made.node_tree.nodes.new("ShaderNodeTexImage")
        texture.image = bpy.data.images.load(str(image))
        made.node_tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    return made


def link(name: str, data: bpy.types.ID) -> Object:
    made = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(made)
    return made


def tube(length: float, rings: int, sides: int) -> Object:
    """A tapering tube up Z, with UVs."""

    def point(ring: int, side: int) -> tuple[float, float, float]:
        angle, radius = math.tau * side / sides, length * (0.12 - 0.08 * ring / rings)
        return radius * math.cos(angle), radius * math.sin(angle), length * ring / rings

    def quad(ring: int, side: int) -> list[int]:
        return [(ring + up) * sides + (side + on) % sides for on, up in [(0, 0), (1, 0), (1, 1), (0, 1)]]

    mesh = bpy.data.meshes.new("Tube")
    points = [point(ring, side) for ring in range(rings + 1) for side in range(sides)]
    mesh.from_pydata(points, [], [quad(ring, side) for ring in range(rings) for side in range(sides)])
    for loop, corner in zip(mesh.loops, mesh.uv_layers.new().data, strict=True):
        x, _, z = points[loop.vertex_index]
        corner.uv = (0.5 + 4 * x / length, z / length)
    for polygon in mesh.polygons:
        polygon.use_smooth = True
    mesh.materials.append(material((0.9, 0.4, 0.1)))
    return link("Tube", mesh)


def rig(skin: Object, bones: int, pulls: int) -> Object:
    """A chain of bones up `skin`, of which the nearest `pulls` move each vertex."""
    step = max(vertex.co.z for vertex in skin.data.vertices) / bones
    armature = link("Armature", bpy.data.armatures.new("Armature"))
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    parent = None
    for index in range(bones):
        bone = armature.data.edit_bones.new(f"骨{index}")
        bone.head, bone.tail, bone.parent = (0, 0, step * index), (0, 0, step * (index + 1)), parent
        skin.vertex_groups.new(name=bone.name)
        parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    for vertex in skin.data.vertices:
        distances = sorted((abs(vertex.co.z / step - index - 0.4), index) for index in range(bones))
        for distance, index in distances[:pulls]:
            skin.vertex_groups[index].add([vertex.index], 0.4**distance, "REPLACE")
    skin.parent = armature
    skin.modifiers.new("Armature", "ARMATURE").object = armature
    return armature


def stash(owner: bpy.types.ID, name: str) -> None:
    """Puts the action that was just keyed in a track, as Push Down does."""
    data = owner.animation_data
    track = data.nla_tracks.new()
    track.name = data.action.name = name
    track.strips.new(name, 0, data.action)
    data.action = None


def act(armature: Object, name: str, key: str, end: Sequence[float], every: int = 1) -> None:
    """An action in which bones go from rest to `end`."""
    for bone in list(armature.pose.bones)[::every]:
        rest = tuple(getattr(bone, key))
        for frame, value in [(LAST_FRAME, end), (0, rest)]:
            setattr(bone, key, value)
            bone.keyframe_insert(key, frame=frame)
    stash(armature, name)


def bend(degrees: float) -> tuple[float, ...]:
    half = math.radians(degrees) / 2
    return math.cos(half), 0, 0, math.sin(half)


def figure() -> None:
    """A texture, two materials, shape keys and three actions."""
    skin = tube(2, 8, 6)
    skin.data.materials.append(material((1, 1, 1), FOLDER / "picture.png"))
    for polygon in list(skin.data.polygons)[12:]:
        polygon.material_index = 1
    skin.shape_key_add(name="Basis")
    for name, axis in [("wide", 0), ("笑い", 1)]:
        for point in skin.shape_key_add(name=name, from_mix=False).data:
            point.co[axis] *= 1 + point.co.z
    keys = skin.data.shape_keys
    for frame, value in [(LAST_FRAME, 1), (0, 0)]:
        keys.key_blocks["笑い"].value = value
        keys.key_blocks["笑い"].keyframe_insert("value", frame=frame)
    stash(keys, "Bend")
    armature = rig(skin, 4, 3)
    act(armature, "Bend", "rotation_quaternion", bend(35))
    act(armature, "Hop", "location", (0.1, 0.2, 0))
    act(armature, "Squash", "scale", (1.2, 0.8, 1.1))


def weights() -> None:
    """Seven weights on every vertex."""
    act(rig(tube(2, 12, 4), 8, 7), "Bend", "rotation_quaternion", bend(15))


def rope() -> None:
    """Three hundred joints in one chain."""
    act(rig(tube(2, 60, 3), 300, 2), "Bend", "rotation_quaternion", bend(30), every=40)


def scales() -> None:
    """Uneven and negative scales, nested and under a turn, and a mirrored armature."""
    parent = None
    for scale in [(1, 2, 0.5), (-1, 1, 1.5), (1, -0.7, 1), (-1, -1, -1)]:
        child = tube(1, 2, 5)
        child.parent, child.scale = parent, scale
        child.location, child.rotation_euler = (0.5, 0, 0.3), (0.2, 0.3, 0)
        parent = child
    armature = rig(tube(2, 6, 5), 3, 2)
    armature.location, armature.scale = (-0.5, 0, 0), (-1, 1.5, 0.8)
    act(armature, "Bend", "rotation_quaternion", bend(-30))


def centimetres() -> None:
    """Modelled in centimetres and scaled down, as rigs from FBX are, with a prop in its last bone."""
    bpy.context.scene.unit_settings.length_unit = "CENTIMETERS"
    armature = rig(tube(180, 6, 5), 3, 2)
    armature.scale, armature.rotation_euler = (0.01,) * 3, (0, 0.2, 1)
    prop = tube(50, 1, 4)
    prop.parent, prop.parent_type, prop.parent_bone = armature, "BONE", "骨2"
    act(armature, "Bend", "rotation_quaternion", bend(40))
    act(armature, "Hop", "location", (10, 20, 0))


def pictures() -> None:
    """A card for each image in the folder `images`, with a material of that name."""
    for index, image in enumerate(sorted((FOLDER / "images").iterdir())):
        place = (index % 5 * 1.1, 0, index // 5 * -1.1)
        bpy.ops.mesh.primitive_plane_add(size=1, location=place, rotation=(math.pi / 2, 0, 0))
        bpy.context.object.data.materials.append(material((1, 1, 1), image))


def vertices(clip: str) -> list[list[float]]:
    """Every vertex in glTF's axes, with only `clip` playing."""
    for armature in (thing for thing in bpy.data.objects if thing.pose):
        for bone in armature.pose.bones:
            bone.matrix_basis.identity()
    for keys in bpy.data.shape_keys:
        for block in keys.key_blocks:
            block.value = 0
    for owner in [*bpy.data.objects, *bpy.data.shape_keys]:
        for track in owner.animation_data.nla_tracks if owner.animation_data else []:
            track.mute = track.name != clip
    bpy.context.scene.frame_set(SAMPLED_FRAME)
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [thing.evaluated_get(graph) for thing in bpy.data.objects if thing.type == "MESH"]
    points = [mesh.matrix_world @ vertex.co for mesh in meshes for vertex in mesh.data.vertices]
    return [[round(number, 5) for number in (x, z, -y)] for x, y, z in points]


def export(build: Callable[[], None]) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    build()
    bpy.context.scene.frame_set(0)
    path = FOLDER / build.__name__
    if build is pictures:
        bpy.ops.export_scene.gltf(
            filepath=str(path), export_format="GLTF_SEPARATE", export_keep_originals=True
        )
        return
    # Unsampled curves become cubic splines, and only for the bones that move.
    sampled = build is not rope
    bpy.ops.export_scene.gltf(filepath=str(path), export_all_influences=True, export_force_sampling=sampled)
    owners = [thing for thing in bpy.data.objects if thing.animation_data]
    clips = sorted({track.name for thing in owners for track in thing.animation_data.nla_tracks})
    poses = {clip: vertices(clip) for clip in clips}
    record = {"seconds": SAMPLED_FRAME / bpy.context.scene.render.fps, "clips": poses}
    path.with_suffix(".json").write_text(json.dumps(record, separators=(",", ":")) + "\n")


sys.setrecursionlimit(10_000)
for scene in [figure, weights, rope, scales, centimetres, pictures]:
    export(scene)
