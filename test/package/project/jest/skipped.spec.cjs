// No hook runs in this file, and its server must close all the same.
test.todo('a test that is still to be written');
