def model(dbt, session):
    from ab_shrinkage.warehouse import Warehouse, tables

    warehouse = Warehouse(session, dbt.ref("stg_shrinkage__settings"))
    estimates = warehouse.read(dbt.ref("int_shrinkage__estimates"))
    priors = warehouse.read(dbt.ref("int_shrinkage__priors"))
    return warehouse.write(tables.posteriors(estimates, priors, warehouse.settings))
