// An application that reads its address and connects as it loads.
const { Redis } = require('ioredis');

exports.redis = new Redis(process.env.REDIS_URL);
