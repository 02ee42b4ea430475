def model(dbt, session):
    from ab_shrinkage.warehouse import Warehouse, tables

    warehouse = Warehouse(session, dbt.ref("int_shrinkage__build"))
    estimates = warehouse.read(dbt.ref("int_shrinkage__estimates"))
    return warehouse.write(tables.backtest(estimates))
