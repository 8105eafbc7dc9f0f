export default {
  handlers: {
    quote_refund: {
      id: 'quote_refund',
      async execute(_inputs, { config, resources }) {
        const { id, items } = resources.fetch_order;
        const value = ({ price, opened }) => (opened ? price * (1 - config.restocking_percent / 100) : price);
        const amount = items.reduce((sum, item) => sum + value(item), 0);
        return { data: { amount, idempotency_key: `refund-${id}` } };
      },
    },
  },
};
