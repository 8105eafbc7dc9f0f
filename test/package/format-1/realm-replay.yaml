mock: [database]
