# A joint map, for `rigline retarget --map`.
#
# Each line gives a role's joints in the source and in the target, from parent to child. The two chains may differ in
# length. A target joint with no source stays as it is on its parent. Lines with the role `other` pair any joints.
# Look over the lines marked DOUBTFUL.
#
# To add a rotation to a joint of the target, give its degrees about the body's left, up and forward axes:
#   offsets: { upperarm_l: [0, 0, 10] }
version: 1
joints:
  - { role: root, source: [root], target: [root] }
  - { role: hips, source: [hips], target: [hips] }
  - { role: spine, source: [spine, chest], target: [spine, chest] }
  - { role: neck, source: [neck], target: [neck] }
  - { role: head, source: [head], target: [head] }
  - { role: left_clavicle, source: [shoulder_l], target: [shoulder_l] }
  - { role: left_upper_arm, source: [upper_arm_l], target: [upper_arm_l] }
  - { role: left_forearm, source: [forearm_l], target: [forearm_l] }
  - { role: left_hand, source: [hand_l], target: [hand_l] }
  - { role: right_clavicle, source: [shoulder_r], target: [shoulder_r] }
  - { role: right_upper_arm, source: [upper_arm_r], target: [upper_arm_r] }
  - { role: right_forearm, source: [forearm_r], target: [forearm_r] }
  - { role: right_hand, source: [hand_r], target: [hand_r] }
  - { role: left_thigh, source: [thigh_l], target: [thigh_l] }
  - { role: left_shin, source: [shin_l], target: [shin_l] }
  - { role: left_foot, source: [foot_l], target: [foot_l] }
  - { role: left_toe, source: [toe_l], target: [toe_l] }
  - { role: right_thigh, source: [thigh_r], target: [thigh_r] }
  - { role: right_shin, source: [shin_r], target: [shin_r] }
  - { role: right_foot, source: [foot_r], target: [foot_r] }
  - { role: right_toe, source: [toe_r], target: [toe_r] }
# rigline replaces this file only while it has this checksum: 381b03c071
