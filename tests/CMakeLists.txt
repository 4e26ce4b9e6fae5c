millrace_unit_tests(values rt_values)
millrace_unit_tests(storage rt_storage)
millrace_unit_tests(formats rt_formats rt_exec)
millrace_unit_tests(shuffle rt_shuffle rt_exec)
