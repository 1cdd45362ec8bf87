/* Where every public field lies on a 64-bit target, and the last value of each enumeration.
 * A release may add lines and raise a growable struct's size; it changes nothing else. */
#include <clpool/clpool.h>
#include <clpool/compat.h>
#include <clpool/tune.h>

#define AT(offset, field)                                                                          \
    _Static_assert(sizeof(void *) != 8 || offsetof(STRUCT, field) == (offset), #field " has "      \
                                                                                      "moved")
#define ENDS(size) _Static_assert(sizeof(void *) != 8 || sizeof(STRUCT) >= (size), "a size changed")
#define KEEPS(name, value) _Static_assert((name) == (value), #name " has changed")

#define STRUCT clpool_tensor
AT(0, struct_size);
AT(8, type);
AT(12, rank);
AT(16, shape);
AT(80, scale);
AT(84, zero_point);
ENDS(88);
#undef STRUCT

#define STRUCT clpool_list
AT(0, values);
AT(8, count);
ENDS(16);
#undef STRUCT

#define STRUCT clpool_tensorflow_pool
AT(0, struct_size);
AT(8, ksize);
AT(24, strides);
AT(40, padding);
AT(48, min_input);
AT(52, max_input);
AT(56, op);
AT(60, reserved);
ENDS(64);
#undef STRUCT

#define STRUCT clpool_tflite_pool
AT(0, struct_size);
AT(8, op);
AT(12, padding);
AT(16, stride_width);
AT(20, stride_height);
AT(24, filter_width);
AT(28, filter_height);
AT(32, output_scale);
AT(36, output_zero_point);
AT(40, activation);
AT(44, reserved);
ENDS(48);
#undef STRUCT

#define STRUCT clpool_tflite_mean
AT(0, struct_size);
AT(8, axes);
AT(16, axis_count);
AT(24, output_scale);
AT(28, output_zero_point);
AT(32, keep_dims);
AT(33, older_kernel);
AT(34, reserved);
ENDS(40);
#undef STRUCT

#define STRUCT clpool_cker_pool
AT(0, struct_size);
AT(8, activation_min);
AT(16, activation_max);
AT(24, op);
AT(28, padding_width);
AT(32, padding_height);
AT(36, stride_width);
AT(40, stride_height);
AT(44, filter_width);
AT(48, filter_height);
AT(52, output_width);
AT(56, output_height);
AT(60, has_activation);
AT(61, reserved);
ENDS(64);
#undef STRUCT

#define STRUCT clpool_nnapi_pool
AT(0, struct_size);
AT(8, scalars);
AT(16, operand_count);
AT(20, op);
AT(24, output_scale);
AT(28, output_zero_point);
ENDS(32);
#undef STRUCT

#define STRUCT clpool_nnapi_mean
AT(0, struct_size);
AT(8, axes);
AT(16, axis_count);
AT(20, keep_dims);
AT(24, output_scale);
AT(28, output_zero_point);
ENDS(32);
#undef STRUCT

#define STRUCT clpool_onnx_node
AT(0, struct_size);
AT(8, op_type);
AT(16, auto_pad);
AT(24, kernel_shape);
AT(40, strides);
AT(56, dilations);
AT(72, pads);
AT(88, axes);
AT(104, ceil_mode);
AT(112, count_include_pad);
AT(120, storage_order);
AT(128, p);
AT(136, axis);
AT(144, keepdims);
AT(152, noop_with_empty_axes);
AT(160, select_last_index);
AT(168, y_scale);
AT(172, y_zero_point);
AT(176, has_keepdims);
AT(177, indices);
AT(178, channels_last);
AT(179, reserved);
AT(184, output_shape);
AT(200, epsilon);
AT(208, opset);
AT(212, has_axis);
AT(213, has_epsilon);
AT(214, bias);
AT(215, reserved_tail);
AT(216, k);
AT(224, largest);
AT(232, exclusive);
AT(240, reverse);
AT(248, num_groups);
AT(256, has_largest);
AT(257, shift);
AT(258, keep_sum);
AT(259, reserved2);
ENDS(264);
#undef STRUCT

#define STRUCT clpool_pytorch_call
AT(0, struct_size);
AT(8, function);
AT(16, kernel_size);
AT(32, stride);
AT(48, padding);
AT(64, dilation);
AT(80, output_size);
AT(96, dim);
AT(112, divisor_override);
AT(120, norm_type);
AT(128, correction);
AT(136, ceil_mode);
AT(137, count_include_pad);
AT(138, return_indices);
AT(139, keepdim);
AT(140, channels_last);
AT(141, has_dim);
AT(142, has_correction);
AT(143, has_count_include_pad);
AT(144, normalized_shape);
AT(160, mask_shape);
AT(176, eps);
AT(184, dtype);
AT(188, has_norm_type);
AT(189, has_eps);
AT(190, weight);
AT(191, bias);
AT(192, backward);
AT(193, reserved);
AT(200, k);
AT(208, q);
AT(216, largest);
AT(217, has_largest);
AT(218, reserved2);
ENDS(224);
#undef STRUCT

#define STRUCT clpool_device_info
AT(0, struct_size);
AT(8, device);
AT(16, name);
AT(272, vendor);
AT(400, platform);
AT(528, driver);
AT(656, kind);
AT(660, compute_units);
AT(664, max_work_group_size);
AT(672, local_bytes);
AT(680, global_bytes);
AT(688, cache_bytes);
AT(696, max_allocation_bytes);
AT(704, shares_host_memory);
AT(712, has_doubles);
AT(720, unusable);
ENDS(976);
#undef STRUCT

#define STRUCT clpool_context_options
AT(0, struct_size);
AT(8, device);
AT(16, opencl_context);
AT(24, opencl_device);
AT(32, log);
AT(40, log_user);
AT(48, cache_dir);
AT(56, cache_max_bytes);
AT(64, tuning_file);
AT(72, max_work_group_size);
AT(80, max_local_bytes);
AT(88, max_programs);
AT(92, no_disk_cache);
AT(93, no_tuning);
AT(94, reserved);
AT(96, no_compile);
AT(97, compiler_warnings);
AT(98, reserved2);
ENDS(104);
#undef STRUCT

#define STRUCT clpool_context_stats
AT(0, struct_size);
AT(8, programs_built);
AT(16, disk_hits);
AT(24, memory_hits);
ENDS(32);
#undef STRUCT

#define STRUCT clpool_plan_options
AT(0, struct_size);
AT(8, variant);
AT(16, caller_scratch);
AT(17, reserved);
AT(24, fixed_sizes);
AT(25, reserved2);
AT(32, input_is_image);
AT(33, output_is_image);
AT(34, reserved3);
AT(40, max_slab_bytes);
ENDS(48);
#undef STRUCT

#define STRUCT clpool_plan_info
AT(0, struct_size);
AT(8, scratch_bytes);
AT(16, variant);
AT(24, reason);
AT(32, launches);
AT(40, choice_source);
AT(44, program_source);
AT(48, build_options);
AT(56, slabs);
ENDS(64);
#undef STRUCT

#define STRUCT clpool_enqueue_args
AT(0, struct_size);
AT(8, queue);
AT(16, input);
AT(24, input_offset);
AT(32, output);
AT(40, output_offset);
AT(48, indices);
AT(56, indices_offset);
AT(64, scratch);
AT(72, scratch_offset);
AT(80, wait_list);
AT(88, wait_count);
AT(96, event);
AT(104, first_event);
AT(112, mask);
AT(120, mask_offset);
AT(128, weight);
AT(136, weight_offset);
AT(144, bias);
AT(152, bias_offset);
AT(160, residual);
AT(168, residual_offset);
AT(176, shift);
AT(184, shift_offset);
AT(192, sum);
AT(200, sum_offset);
ENDS(208);
#undef STRUCT

#define STRUCT clpool_problem
AT(0, struct_size);
AT(8, op);
AT(12, type);
AT(16, layout);
AT(20, rank);
AT(24, shape);
AT(88, kernel);
AT(112, stride);
AT(136, dilation);
AT(160, pad_before);
AT(184, pad_after);
AT(208, adaptive);
AT(232, depth);
AT(240, pad);
AT(244, axis_count);
AT(248, axes);
AT(280, global);
AT(281, ceil);
AT(282, count_pad);
AT(283, indices);
AT(284, keep_dims);
AT(285, has_axes);
AT(286, has_clamp);
AT(287, has_out_quant);
AT(288, act);
AT(292, round);
AT(296, clamp_min);
AT(304, clamp_max);
AT(312, scale);
AT(316, zero_point);
AT(320, out_scale);
AT(324, out_zero_point);
AT(328, index_type);
AT(332, index_base);
AT(336, in_pitch);
AT(344, out_pitch);
AT(352, divisor);
AT(360, p);
AT(368, correction);
AT(376, tie);
AT(380, reserved);
AT(384, in_strides);
AT(448, out_strides);
AT(512, mask_shape);
AT(576, eps);
AT(584, out_type);
AT(588, has_in_strides);
AT(589, has_out_strides);
AT(590, has_mask);
AT(591, has_eps);
AT(592, weight);
AT(593, bias);
AT(594, reserved_tail);
AT(600, weight_shape);
AT(664, bias_shape);
AT(728, weight_type);
AT(732, bias_type);
AT(736, has_weight_shape);
AT(737, has_bias_shape);
AT(738, skip_nan);
AT(739, smallest);
AT(740, exclusive);
AT(741, reverse);
AT(742, has_k);
AT(743, has_q);
AT(744, k);
AT(752, q);
AT(760, beta);
AT(768, residual_shape);
AT(832, shift_shape);
AT(896, residual_type);
AT(900, shift_type);
AT(904, has_beta);
AT(905, residual);
AT(906, shift);
AT(907, keep_sum);
AT(908, has_residual_shape);
AT(909, has_shift_shape);
AT(910, reserved2);
ENDS(912);
#undef STRUCT

#define STRUCT clpool_problem_info
AT(0, struct_size);
AT(8, output_type);
AT(12, output_rank);
AT(16, output_shape);
AT(80, input_elements);
AT(88, output_elements);
AT(96, input_bytes);
AT(104, output_bytes);
AT(112, indices_bytes);
AT(120, input_bytes_before);
AT(128, input_shape);
AT(192, mask_bytes);
AT(200, weight_bytes);
AT(208, bias_bytes);
AT(216, residual_bytes);
AT(224, shift_bytes);
AT(232, sum_bytes);
ENDS(240);
#undef STRUCT

#define STRUCT clpool_verify_report
AT(0, struct_size);
AT(8, compared);
AT(16, mismatches);
AT(24, first_mismatch);
AT(32, excused);
ENDS(40);
#undef STRUCT

#define STRUCT clpool_error
AT(0, status);
AT(4, message);
ENDS(2052);
#undef STRUCT

#define STRUCT clpool_tune_progress
AT(0, struct_size);
AT(8, stage);
AT(12, tried);
AT(16, fraction);
AT(24, variant);
ENDS(32);
#undef STRUCT

#define STRUCT clpool_tune_options
AT(0, struct_size);
AT(8, budget_seconds);
AT(16, progress);
AT(24, progress_user);
AT(32, retune);
AT(33, reserved);
ENDS(40);
#undef STRUCT

#define STRUCT clpool_tune_report
AT(0, struct_size);
AT(8, default_variant);
AT(264, variant);
AT(520, default_us);
AT(528, tuned_us);
AT(536, tried);
AT(540, wrong);
AT(544, failed);
AT(548, already_tuned);
AT(549, resumed);
AT(550, reserved);
ENDS(552);
#undef STRUCT

#define STRUCT clpool_tensors
AT(0, struct_size);
AT(8, input);
AT(16, output);
AT(24, indices);
AT(32, mask);
AT(40, weight);
AT(48, bias);
AT(56, residual);
AT(64, shift);
AT(72, sum);
ENDS(80);
#undef STRUCT

#define STRUCT clpool_tflite_top_k
AT(0, struct_size);
AT(8, k);
ENDS(16);
#undef STRUCT

#define STRUCT clpool_tflite_cumsum
AT(0, struct_size);
AT(8, axis);
AT(12, exclusive);
AT(13, reverse);
AT(14, reserved);
ENDS(16);
#undef STRUCT

#define STRUCT clpool_tflite_normalization
AT(0, struct_size);
AT(8, op);
AT(12, beta);
AT(16, output_scale);
AT(20, output_zero_point);
ENDS(24);
#undef STRUCT

KEEPS(CLPOOL_TFLITE_VALID, 2);
KEEPS(CLPOOL_DEVICE_GPU, 2);
KEEPS(CLPOOL_LOG_INFO, 2);
KEEPS(CLPOOL_CHOICE_SHIPPED_TUNING, 3);
KEEPS(CLPOOL_PROGRAM_MEMORY_CACHE, 3);
KEEPS(CLPOOL_OP_STD, 20);
KEEPS(CLPOOL_OP_AVG_POOL_GRAD, 30);
KEEPS(CLPOOL_OP_CUMSUM, 33);
KEEPS(CLPOOL_TYPE_BOOL, 9);
KEEPS(CLPOOL_TYPE_F64, 13);
KEEPS(CLPOOL_LAYOUT_NCHW, 1);
KEEPS(CLPOOL_PAD_SAME_LOWER, 2);
KEEPS(CLPOOL_ACT_RELU6, 3);
KEEPS(CLPOOL_ROUND_LITERT, 3);
KEEPS(CLPOOL_ROUND_EVEN_CENTERED, 4);
KEEPS(CLPOOL_INDEX_S32, 1);
KEEPS(CLPOOL_INDEX_TENSOR, 1);
KEEPS(CLPOOL_TIE_LAST, 1);
KEEPS(CLPOOL_CANCELLED, 10);
KEEPS(CLPOOL_NOT_COMPILED, 11);
KEEPS(CLPOOL_TUNE_COMPARING, 3);
KEEPS(CLPOOL_MAX_RANK, 8);
KEEPS(CLPOOL_MAX_SPATIAL, 3);
KEEPS(CLPOOL_PROBLEM_TEXT_SIZE, 4096);
