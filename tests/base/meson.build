test('system', executable('test_system', 'system.c', dependencies: test_dep), suite: 'base')
