def model(dbt, session):
    from ab_shrinkage.warehouse import Warehouse, tables

    warehouse = Warehouse(session, dbt.ref("int_shrinkage__build"))
    estimates = warehouse.read(dbt.ref("int_shrinkage__estimates"), needed=warehouse.settings.backtest)
    return warehouse.write(tables.backtest(estimates, warehouse.settings))
