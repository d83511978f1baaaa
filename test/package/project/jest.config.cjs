const preset = { transform: {}, setupFilesAfterEnv: ['respite/jest'] };
const respite = { resetEach: true, rest: true, config: { databases: 2 } };

module.exports = {
  projects: [
    { ...preset, testMatch: ['<rootDir>/jest/preset.spec.cjs', '<rootDir>/jest/{skipped,forgetful}.spec.cjs'] },
    { ...preset, testMatch: ['<rootDir>/jest/preset.spec.cjs'], testEnvironment: 'jsdom', displayName: 'jsdom' },
    {
      ...preset,
      testMatch: ['<rootDir>/jest/options.spec.cjs'],
      globals: { respite },
      fakeTimers: { enableGlobally: true, doNotFake: ['nextTick'] },
      resetModules: true,
    },
    { transform: {}, testMatch: ['<rootDir>/swap/*.spec.cjs'] },
  ],
};
