tutti_python_test(rooms test_rooms)
